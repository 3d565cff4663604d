"""The question and answer JSON that every way of answering shares."""
