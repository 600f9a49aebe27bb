"""The page: start-up, the grid of panels, shared components, stored configuration and the kernel's client."""
