"""From the bytes of a message to labelled cells, one item a payment. `message.read` is the way in.

1. Bytes become texts and files: mime, repairs, headers, forwards, containers, files/ and events/.
2. Each text becomes blocks (lines, pairs and grids): html with css and styles, or text with fields, columns, tables,
   fixed_width and structured. Both use grids, labels, shapes and steps.
3. Blocks become a document of cells and tables, each in its zone: zones, asides, threads, footers and versions.
4. Documents are divided into payments: items, with rows, lists, prose, sections, copies and units.
5. The payments are checked against the counts and totals that the message states: totals and leftovers.

`documents` runs steps 2 and 3, and `assembly` the last two. `limits` bounds every step.
"""
