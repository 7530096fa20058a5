"""Build, install and check the collection as its users get it."""
