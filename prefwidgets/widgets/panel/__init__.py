"""The panel widget: the answers of many raters, together and apart."""
