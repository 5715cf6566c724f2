"""What gCOG and ToMi share: putting questions to a brain, scoring them, and reporting."""
