"""What a running server keeps: the workspace, its uploads and its jobs."""
