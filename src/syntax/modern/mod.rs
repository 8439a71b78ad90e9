//! The syntax of 0.12 and later, read by hcl-rs.
