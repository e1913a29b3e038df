"""Line-by-line play, for screen readers and pipes."""
