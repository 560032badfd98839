//! Seeded random work, compared with a model or between the backends.
