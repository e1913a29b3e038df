"""Animation as data: events become a timeline of frames that any map scale can draw."""
