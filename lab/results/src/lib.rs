//! The results file and its CSV export.
