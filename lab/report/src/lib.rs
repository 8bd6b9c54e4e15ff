//! Statistics and the HTML report.
