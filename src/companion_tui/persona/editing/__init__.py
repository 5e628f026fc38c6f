"""What a curator does to a catalog and a profile, with undo, in the app or a spreadsheet."""
