"""Learning a sender's layouts from the desk's fixtures, with nothing to fit. In reading order:

stand_ins, names, labels, tokens   which words of a cell are the layout's, and which vary from notice to notice
line, skeleton                     an item with what varies taken out
comparison                         how two skeletons differ, and how much each difference may mean
example, values                    one payment of a fixture, and where its values stand
sender                             what all of a sender's examples show about which lines tell its answers apart
match, doubts                      whether an item may follow one example, and whether it must be held
casebook                           the way in: from the nearest matches to the `Advice` that the pipeline takes
"""
