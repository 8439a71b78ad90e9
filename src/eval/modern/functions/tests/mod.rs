mod console;
mod laws;
mod limits;
mod undetermined;
