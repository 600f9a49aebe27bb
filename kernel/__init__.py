"""The microkernel: namespaces, tasks, pipes, terminals, drivers and the store."""
