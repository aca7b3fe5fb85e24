"""`relctx judges`: how far judges agree with a reference, what sways them, and their rankings."""
