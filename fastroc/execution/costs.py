"""What each kind of work takes, in bytes. `Budget` says how many there are to spend.

Readers share out their own part, by the format: see `inputs/files/budget.py`.
"""

from fastroc.core.options import MIB

# A row, on its way into a summary.
BUFFERED_ROW = 8
BUFFERED_WEIGHTED_ROW = 40  # with what sorting it takes
PROMISED_ROW = 64  # which keeps its whole batch in memory until it is copied
SCATTERED_WEIGHTED_ROW = 64  # if most rows fall in one range
SORTED_COPY_ROW = 16
LOOKUP_ROW = 64  # of a joined table, in Arrow's hash table

# A row, while it is scored.
BLOCK_ROW = 160  # while a summary's block is merged and analysed
BLOCK_OF_ROW = 64  # its share of a block of whole slices
RANGE_ROW = 120  # while the block of a split slice is made or used
LISTED_ROW = 120  # while its query is put in order
COLUMN_ROW = 64  # of one of many score columns
HELD_ROW = 32  # while it is sorted for the paired bootstrap
RESAMPLED_ROW = 40

# An entry or a slice of a summary with keys.
STORED_ENTRY = 16
KEYED_ENTRY = 200  # while it is merged and analysed
KEYED_SLICE = 400  # with its keys, its counts, and its group in each slicing

RUN = 48  # of rows with one key, while it is checked that no key has two

# A part of a result.
TABLE_ROW = 320  # of an evaluation, with the findings and the arrays that it is made from
WATCHED_ROW = 1200  # of a monitor, with the findings of its period and of its window
VERDICT_ROW = 480  # while the table is sorted
THINNED_POINT = 400
LARGE_THRESHOLD = 48  # an integer past 2**53, which is kept as an object
CLASS_PAIR = 48  # for each ordered pair of classes
RESAMPLE_GROUP = 2048  # a generator and its totals

# A thread.
TALLYING_THREAD = 48 * MIB  # the largest hash table, and what is made from it
COPYING_THREAD = 16 * MIB  # while it puts a curve's pieces in place

# Sizes at which work changes its way.
PIECE_OBJECTS = 1024  # what Python's objects add to some rows
LEAST_PIECE = MIB  # smaller batches are joined
JOINED_FINDINGS = 8 * MIB  # up to here they become one piece, since each piece costs many calls
LEAST_FOR_MERGING = 4 * MIB  # with less, few runs are merged at a time, and so over and over
DRIVER_WAVE = 16 * MIB  # the answers that the driver of Dask or Spark holds at a time
MOST_TILE = 32 * MIB  # of neighbouring columns that are copied together
MOST_FOR_COLUMNS = 1024 * MIB  # past this, threads share a column and do not each take one
