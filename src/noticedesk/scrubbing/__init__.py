"""Turning a real notice into one with the same layout and none of its names or numbers. Pure, given a seed.

view, message, headers, markup, nacha, documents            each text of a message, to be edited in place
tokens, lexicon, name_detection, name_index, identifiers    which words and numbers are somebody's
private_fields, addresses, birthdays                        what goes because of where it stands
fakes, amounts, amount_formats, jitter                      what takes their place
scrubber, answers, leaks                                    the entry point, the scrubbed answer, the search for leaks
events                                                      an event, which is built anew from the keys that are read
"""
