"""What an analyst hands on: a workbook and a few slides. Neither quotes anyone."""
