"""What a simulator is worth: blends, forecasts, repair, screening and plans."""
