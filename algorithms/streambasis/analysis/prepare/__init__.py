"""Make rows comparable, in a way that is stored with the model and repeated on new rows."""
