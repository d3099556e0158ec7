"""`noticedesk demo`: two temporary desks with sample notices. Every name, id and amount in them is invented."""
