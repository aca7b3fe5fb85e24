"""`relctx effects` and `relctx plan`: what a context changes, judgement by judgement."""
