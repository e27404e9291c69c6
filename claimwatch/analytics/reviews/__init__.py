"""What reviewers say of posts, beside what the model says."""
