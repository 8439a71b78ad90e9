//! How releases differ in their walks, and in what a `-target` stage needs.
