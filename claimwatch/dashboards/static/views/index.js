// `rolls`: drawn anew when the dataset gains a day. `standsAlone`: shown for a dataset with no posts.

import { accounts } from "./accounts.js";
import { audit } from "./audit.js";
import { claims } from "./claims.js";
import { episode } from "./episode.js";
import { episodes } from "./episodes.js";
import { overview } from "./overview.js";
import { posts } from "./posts.js";
import { publish } from "./publish.js";
import { reference } from "./reference.js";
import { review } from "./review.js";
import { videos } from "./videos.js";

export const VIEWS = {
  overview: { title: "Overview", group: "Look", show: overview, rolls: true },
  episodes: { title: "Episodes", group: "Look", show: episodes, rolls: true },
  episode: { title: "Episode", under: "episodes", show: episode },
  claims: { title: "Claims", group: "Look", show: claims, rolls: true },
  accounts: { title: "Accounts", group: "Look", show: accounts },
  posts: { title: "Posts", group: "Look", show: posts },
  videos: { title: "Videos", group: "Look", show: videos, standsAlone: true },
  review: { title: "Review", group: "Check", show: review },
  audit: { title: "Audit", group: "Check", show: audit },
  publish: { title: "Publish", group: "Share", show: publish },
  api: { title: "API", group: "Share", show: reference, standsAlone: true },
};
