# The trace reader checks gzip checksums with zlib, since libarchive does not.
LIBRARIES += -lz
