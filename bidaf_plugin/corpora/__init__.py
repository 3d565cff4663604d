"""One module a file format: file -> plain examples."""
