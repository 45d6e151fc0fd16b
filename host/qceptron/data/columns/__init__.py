"""What each column of a Table means."""
