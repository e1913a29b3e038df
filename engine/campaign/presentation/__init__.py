"""Campaign text: templates, hero sheets and the journal."""
