"""From probabilities over tokens to ranked answers."""
