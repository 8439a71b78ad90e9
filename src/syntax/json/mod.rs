//! The JSON notation of every release.
