"""One module for each study of `gainline analyze`."""
