"""`relctx effects`: what a context changes, judgement by judgement."""
