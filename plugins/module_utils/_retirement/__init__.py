"""What retiring nodes does on the controller, and on the nodes."""
