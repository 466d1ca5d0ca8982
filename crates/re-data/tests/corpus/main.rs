//! Reading, checking and converting corpora and their side files.

mod published;
