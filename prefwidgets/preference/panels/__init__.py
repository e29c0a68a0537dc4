"""Several raters in one study."""
