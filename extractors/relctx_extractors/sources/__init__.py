"""Where pages are saved: folders, web archives, zip and tar files, MHTML and tables."""
