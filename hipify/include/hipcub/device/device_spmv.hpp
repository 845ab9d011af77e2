#error "waveprim: hipCUB has deprecated DeviceSpmv; use hipSPARSE, or waveprim::segmented_reduce"
