// Runs in one process, so that all tests share one browser. tests/labs/test_site_in_browser.py
// builds the sites and starts this.
import "./pages.mjs";
import "./figures.mjs";
import "./reading.mjs";
