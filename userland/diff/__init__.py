"""Line differences: finding them, writing them as patches, reading patches and applying them."""
