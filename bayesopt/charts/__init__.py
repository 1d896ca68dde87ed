"""Every chart of the dashboard and of the report, as HTML with inline SVG."""
