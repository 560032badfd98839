//! Adapters, surfaces and what differs between operating systems.
