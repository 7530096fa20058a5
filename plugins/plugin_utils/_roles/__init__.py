"""The roles in a user's own play. The first of them does the work of site.yml for all."""
