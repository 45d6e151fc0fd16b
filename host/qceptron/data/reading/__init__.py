"""Bytes become a Table. `files.read_file` runs these steps:

1. `sheets` gives rows of text cells, from a `workbook` or from lines of `text`. `log_messages`
   strips a log down to its samples; `delimited` or `printed_log` splits them into cells.
2. `table_shape` finds the table in the first rows, and `column_names` its header.
3. `body` tells samples from damaged rows and lines that are not data, and `beats` finds
   where those break the stream of readings.
4. `column_builder` parses each column, with the mark that `decimals` finds, less `garbled` cells.

`several_files` does so for each file of a folder or a list, and `joining` makes one table of them.
`signal_files` reads WAV and JSON in place of those steps, and `sensor_files` joins a phone's files.
"""
