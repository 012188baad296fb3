"""Starting and supervising the processes of a service on this machine."""
