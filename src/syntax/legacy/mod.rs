//! The syntax of 0.11: HCL1, with HIL inside its strings.
