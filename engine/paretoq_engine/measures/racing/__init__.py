"""A race: which candidates to run on which cases next, until their front is known with a stated confidence."""
