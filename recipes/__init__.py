"""What makes a shipped model: its data, its bundling and its calibration. Run each as `python -m recipes.NAME`."""
