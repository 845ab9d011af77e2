#error "waveprim: hipCUB has removed TexRefInputIterator; use TexObjInputIterator or a pointer"
