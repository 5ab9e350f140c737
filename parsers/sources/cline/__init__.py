"""Cline and Roo Code: the tasks of the editor extensions, and the sessions of Cline's CLI."""
