"""The sections on an audit of judges: their agreement, what sways them, and their rankings."""
