"""JSON that is too large to hold parsed, such as a frontier's export of several gigabytes.

Parsed whole, `[[],[],...]` takes over 20 times its size. So `spans` finds where a text's long lists and objects can be
cut, `parsing` hands each slice to the ordinary strict parser, and `lazy` lets a caller go through the slices.
"""
