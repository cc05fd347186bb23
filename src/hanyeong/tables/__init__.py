"""The one reader and writer of CSV, TSV and workbooks, for corpus/ and documents/.

file.py                     a file's bytes, text and lines, within limits
delimited.py, workbook.py   a file -> tables of cells (table.py)
columns.py                  a table -> its header, and what its columns hold
writing.py                  rows -> a new file, in which text stays text
"""
