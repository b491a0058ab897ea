"""Arrays in, arrays out: kernel blocks, landmark selection and the SVM solver."""
