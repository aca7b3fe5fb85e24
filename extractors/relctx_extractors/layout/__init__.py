"""The sizes of a page and its images, estimated without a browser."""
